"""The public Python functions, one module per command or group of commands."""
