"""The job record, its Redis store, the queue and the settings: what the API and the workers share."""
