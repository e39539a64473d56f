package main

import "github.com/alecthomas/kingpin/v2"

func addLint(*kingpin.Application, commands) {}
