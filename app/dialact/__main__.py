from dialact.cli import main

main()
