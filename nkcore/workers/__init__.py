"""The pool of processes in which objectives are evaluated."""
