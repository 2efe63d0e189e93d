"""Runs in the user's process, reports each step of the SDK runtime and applies intercept decisions.

Agent Tree makes every decision, at the other end of the channel. This package does not import the SDK
before the user's code does.
"""
