"""Plan capacity: readings, the forecast of the user's needs, and the policy."""
