"""What every part of the grader uses: failures as data, whole files, templates."""
