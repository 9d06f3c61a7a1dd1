"""Nearest neighbor and CSLS search: all scoring of one vocabulary against another."""
