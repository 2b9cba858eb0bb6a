"""The command line: arguments and printing. `main` lists the commands."""
