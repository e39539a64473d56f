package rules

// resilienceAlerts read the services' own metrics, and go into a rule file of their own.
var resilienceAlerts []alert
