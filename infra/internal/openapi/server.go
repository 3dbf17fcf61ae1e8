package openapi

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
)

var errNoServer = errors.New("the description does not say where the API is: give its address with --server, such as https://api.example.com/v1")

// server returns the address that an operation's path is added to.
func (d *Description) server(o *operation, options Options) (string, error) {
	servers := d.api.Servers
	if o.Servers != nil && len(*o.Servers) > 0 {
		servers = *o.Servers
	} else if len(o.item.Servers) > 0 {
		servers = o.item.Servers
	}
	address, err := bestServer(servers, options.Source)
	if options.Server != "" {
		given, parseErr := url.Parse(options.Server)
		if parseErr != nil || !isBase(given) {
			return "", errors.New("--server must be like https://api.example.com/v1, with no password or query")
		}
		if given.Path == "" && err == nil { // only the host differs
			given.Path = address.Path
		}
		return strings.TrimRight(given.String(), "/"), nil
	}
	if err != nil || !isBase(address) {
		return "", errNoServer
	}
	if inTheClear(address.String()) {
		return "", fmt.Errorf("the API is at %.200q, and a deployment sends nothing by plain HTTP: give its HTTPS address with --server", address)
	}
	return strings.TrimRight(address.String(), "/"), nil
}

// bestServer is the first that is HTTPS, or else the first. It stays relative if there is no source.
func bestServer(servers openapi3.Servers, source *url.URL) (best *url.URL, err error) {
	if len(servers) == 0 {
		servers = openapi3.Servers{{URL: "/"}}
	}
	for _, server := range servers {
		if server == nil {
			continue
		}
		address, err := url.Parse(pathParameter.ReplaceAllStringFunc(server.URL, func(braced string) string {
			if variable := server.Variables[strings.Trim(braced, "{}")]; variable != nil {
				return variable.Default
			}
			return "\x00" // which no address can hold
		}))
		if err != nil {
			continue
		}
		if address = resolve(source, address); best == nil || best.Scheme != "https" && address.Scheme == "https" {
			best = address
		}
	}
	if best == nil {
		return nil, errNoServer
	}
	return best, nil
}

// resolve leaves the source's query behind, which may hold a key.
func resolve(source, address *url.URL) *url.URL {
	if source == nil {
		return address
	}
	return (&url.URL{Scheme: source.Scheme, Host: source.Host, Path: source.Path}).ResolveReference(address)
}

// inTheClear reports whether an address is plain HTTP to another machine.
func inTheClear(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return !ip.IsLoopback() && parsed.Hostname() != "localhost"
}

func isBase(address *url.URL) bool {
	return (address.Scheme == "https" || address.Scheme == "http") && address.Host != "" &&
		address.User == nil && address.RawQuery == "" && address.Fragment == ""
}
