"""Who may use the server: the token, login links, the password and sessions."""
