"""Which of the previous clusters the new rows still form, and which groups are new."""
