package main

import "github.com/alecthomas/kingpin/v2"

func addDashboards(*kingpin.Application, commands) {}
