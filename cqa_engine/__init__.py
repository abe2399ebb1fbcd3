"""Predicts how questions will fare on question-and-answer sites."""
