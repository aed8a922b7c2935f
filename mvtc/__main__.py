from mvtc.cli import main

main()
