"""What every port of the server shares: listening, request checks and error replies."""
