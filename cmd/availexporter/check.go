package main

import "github.com/alecthomas/kingpin/v2"

func addCheck(*kingpin.Application, commands) {}
