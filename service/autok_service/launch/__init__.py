"""Start, watch and stop the service's processes on one machine."""
