// Package webbuild bundles TypeScript in process, so that Tapgate's pages need
// no Node and no built file is kept in the repository.
package webbuild

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/tapgate-dev/tapgate/shared/sdk/web"
)

// Each of esbuild's namespaces is one file system.
const (
	pageFiles = "page"
	sdkFiles  = "sdk"
)

const (
	clientEntry   = "src/index.ts"
	elementsEntry = "src/elements/index.ts"
)

// internalProperties are the SDK's own property names that the package shortens. A name here is changed
// wherever it is a property, and differently in each script. So it must not be documented, pass between the
// client and the elements, or also be a DOM or API property that the SDK uses. Mark it @internal if an
// exported class has it.
var internalProperties = []string{
	"acceptedWord", "adjust", "any", "attribute", "box", "buttons", "cancelRemoval", "catchUp", "control", "covered",
	"deleted", "dismissable", "draft", "element", "item", "keepingFocus", "layout", "movedMs", "onMessage", "onRedraw",
	"onStop", "pages", "pinned", "post", "put", "readMs", "refresh", "reply", "restart", "root", "screen", "show", "setAlarm", "setError", "showErrors", "showUnavailable",
	"staysFresh", "superseded", "takesReason", "timedState", "warn", "watch", "watched",
}

// Bundle returns entry, a file of sources, and all that it imports, as one
// minified ES module. The SDK is importable as @tapgate/web and
// @tapgate/web/elements, and importing a .css file gives its text.
func Bundle(sources fs.FS, entry string) ([]byte, error) {
	return (&bundler{page: sources}).build(pageFiles, entry)
}

// Package returns the scripts of the npm package, by file name. elements.js
// imports index.js, so that a page has one copy of the client's classes.
func Package() (map[string][]byte, error) {
	client, err := new(bundler).build(sdkFiles, clientEntry)
	if err != nil {
		return nil, err
	}
	elements, err := (&bundler{clientURL: "./index.js"}).build(sdkFiles, elementsEntry)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{"index.js": client, "elements.js": elements}, nil
}

type bundler struct {
	page fs.FS
	// clientURL, if set, is imported in place of bundling the client.
	clientURL string
	// footer is appended to the bundle. Loading the translations sets it.
	footer string
}

func (b *bundler) build(namespace, entry string) ([]byte, error) {
	var shortened string
	if namespace == sdkFiles { // a page's own code may use the same names
		shortened = "^(" + strings.Join(internalProperties, "|") + ")$"
	}
	result := api.Build(api.BuildOptions{
		EntryPoints:       []string{entry},
		Bundle:            true,
		Format:            api.FormatESModule,
		Target:            api.ES2022,
		Charset:           api.CharsetUTF8,
		MinifyWhitespace:  true,
		MinifyIdentifiers: true,
		MinifySyntax:      true,
		MangleProps:       shortened,
		Plugins:           b.plugins(namespace, entry, b.load),
	})
	if err := failure(result.Errors); err != nil {
		return nil, fmt.Errorf("bundling %s: %w", entry, err)
	}
	// A second pass sees the bundle as one file, so it merges declarations across modules.
	again := api.Transform(string(result.OutputFiles[0].Contents), api.TransformOptions{
		Format: api.FormatESModule, Target: api.ES2022, Charset: api.CharsetUTF8,
		MinifyWhitespace: true, MinifyIdentifiers: true, MinifySyntax: true,
	})
	return append(again.Code, b.footer...), failure(again.Errors)
}

// plugins make esbuild read the embedded files, and not the disk.
func (b *bundler) plugins(namespace, entry string, load func(api.OnLoadArgs) (api.OnLoadResult, error)) []api.Plugin {
	return []api.Plugin{{Name: "embedded", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: "."}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.Kind == api.ResolveEntryPoint {
				return b.find(namespace, entry)
			}
			return b.resolve(args)
		})
		build.OnLoad(api.OnLoadOptions{Filter: "."}, load)
	}}}
}

func (b *bundler) files(namespace string) fs.FS {
	if namespace == sdkFiles {
		return web.Sources
	}
	return b.page
}

func (b *bundler) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	switch {
	case args.Path == "@tapgate/web":
		return b.find(sdkFiles, clientEntry)
	case args.Path == "@tapgate/web/elements":
		return b.find(sdkFiles, elementsEntry)
	case !strings.HasPrefix(args.Path, "."):
		return api.OnResolveResult{}, fmt.Errorf("cannot import %s: only the SDK and relative paths are available", args.Path)
	}
	found, err := b.find(args.Namespace, path.Join(path.Dir(args.Importer), args.Path))
	if b.clientURL != "" && found.Path == clientEntry {
		return api.OnResolveResult{Path: b.clientURL, External: true}, nil
	}
	return found, err
}

// find takes a name as TypeScript does: x, x.js and x.ts all mean x.ts.
func (b *bundler) find(namespace, name string) (api.OnResolveResult, error) {
	for _, candidate := range []string{strings.TrimSuffix(name, ".js") + ".ts", name, name + "/index.ts"} {
		if info, err := fs.Stat(b.files(namespace), candidate); err == nil && !info.IsDir() {
			return api.OnResolveResult{Namespace: namespace, Path: candidate}, nil
		}
	}
	return api.OnResolveResult{}, fmt.Errorf("there is no file %s", name)
}

func (b *bundler) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	if path.Ext(args.Path) == ".css" {
		text, err := b.styles(args.Namespace, args.Path)
		return api.OnLoadResult{Contents: &text, Loader: api.LoaderText}, err
	}
	data, err := fs.ReadFile(b.files(args.Namespace), args.Path)
	if err != nil {
		return api.OnLoadResult{}, err
	}
	text := string(data)
	if args.Namespace == sdkFiles && args.Path == translationsFile {
		if text, b.footer, err = byLanguage(text); err != nil {
			return api.OnLoadResult{}, fmt.Errorf("%s: %w", args.Path, err)
		}
	}
	return api.OnLoadResult{Contents: &text, Loader: api.LoaderTS}, nil
}

func failure(messages []api.Message) error {
	if len(messages) == 0 {
		return nil
	}
	return errors.New(strings.Join(api.FormatMessages(messages, api.FormatMessagesOptions{Kind: api.ErrorMessage}), ""))
}
