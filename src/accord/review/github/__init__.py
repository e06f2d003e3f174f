"""What the GitHub Action says on a pull request, and what it reads back."""
