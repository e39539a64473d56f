package main

import "github.com/alecthomas/kingpin/v2"

func addDrill(*kingpin.Application, commands) {}
