"""Study files: their schema, the plan of jobs, and running one job."""
