"""The record of evaluations from which a run resumes."""
