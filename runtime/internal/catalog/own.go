package catalog

import (
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/providers/commands"
)

// Conductor's own tools have these in place of a provider. Those that run commands keep the users' text out of the
// audit, as the commands themselves do.
var (
	ownDiscovery = &Offering{Settings: Settings{Name: OwnName, Prefixed: true}, Listing: &Listing{}}
	ownCommands  = &Offering{Settings: ownDiscovery.Settings, Listing: &Listing{Confidential: true}}
)

// OwnRoute returns the route to one of Conductor's own tools that run commands.
func OwnRoute(t commands.Tool) *Route {
	return ownCommands.route(commandItem(strings.TrimPrefix(t.Name, OwnName+Separator), t))
}

func (v *View) ownTools() []*Route {
	var routes []*Route
	if !v.catalog.options.CommandsOnly {
		routes = v.discoveryTools()
	}
	for _, t := range v.commandTools() {
		routes = append(routes, OwnRoute(t))
	}
	return routes
}

// commandTools verify, route and plan over the commands of this view alone.
func (v *View) commandTools() []commands.Tool {
	routes := keep(v.routes[Tools], func(r *Route) bool { return r.Command != nil })
	runtimes := runtimesOf(routes)
	if runtimes == nil {
		return nil
	}
	all := only(runtimes, routes)
	tools := []commands.Tool{commands.Verify(all, func(name string) (*runtime.Runtime, string) {
		if r := v.byName[Tools][name]; r != nil && r.Command != nil {
			return r.Provider.Runtime, r.Name
		}
		return all, name
	})}
	if agent := v.catalog.options.Agent; agent != nil {
		// A route or a plan would go round a tool's own rate limit.
		unlimited := keep(routes, func(r *Route) bool { return r.RateLimits() == nil })
		tools = append(tools, commands.Goals(only(runtimes, unlimited), *agent)...)
	}
	return tools
}

func runtimesOf(routes []*Route) []*runtime.Runtime {
	var runtimes []*runtime.Runtime
	for i, r := range routes {
		if i == 0 || routes[i-1].Provider != r.Provider { // a provider's routes stand together
			runtimes = append(runtimes, r.Provider.Runtime)
		}
	}
	return runtimes
}

// only returns a runtime that serves the commands of those routes.
func only(runtimes []*runtime.Runtime, routes []*Route) *runtime.Runtime {
	if len(runtimes) == 1 && len(routes) == len(runtimes[0].Commands()) {
		return runtimes[0]
	}
	type command struct {
		rt   *runtime.Runtime
		name string
	}
	served := map[command]bool{}
	for _, r := range routes {
		served[command{r.Provider.Runtime, r.Name}] = true
	}
	return runtime.Select(runtimes, func(rt *runtime.Runtime, name string) bool { return served[command{rt, name}] })
}
