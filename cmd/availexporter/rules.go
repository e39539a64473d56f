package main

import "github.com/alecthomas/kingpin/v2"

func addRules(*kingpin.Application, commands) {}
