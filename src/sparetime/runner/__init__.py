"""The process that admits tasks and sees each run through."""
