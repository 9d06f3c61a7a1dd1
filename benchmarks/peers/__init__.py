"""Runners for the tools that Wahei is compared with. Each tool is installed separately."""
