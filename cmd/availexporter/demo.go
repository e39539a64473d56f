package main

import "github.com/alecthomas/kingpin/v2"

func addDemo(*kingpin.Application, commands) {}
