"""What runs next and why a task waits: the order of the line, admission, due times and repeats."""
