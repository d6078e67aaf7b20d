"""`python -m waylight`."""

from waylight.commands.main import main

main()
