package main

import "github.com/alecthomas/kingpin/v2"

func addNotify(*kingpin.Application, commands) {}
