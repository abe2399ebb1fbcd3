"""Polling the official APIs of the sites that the user follows."""
