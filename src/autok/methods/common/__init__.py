"""What the methods share: choosing K, minimum sizes, and turning labels into an assigner."""
