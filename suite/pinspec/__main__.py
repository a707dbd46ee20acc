from pinspec.cli import main

main()
