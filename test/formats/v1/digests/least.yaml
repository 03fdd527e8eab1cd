prompt: Fix the value.
