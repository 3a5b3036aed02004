from xinda.cli import main

main()
