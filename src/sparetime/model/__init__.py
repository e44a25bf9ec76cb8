"""The records, their states and the rules for changing state. Nothing here reads or writes."""
