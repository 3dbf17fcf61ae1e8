package webbuild

import (
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

var customProperty = regexp.MustCompile(`--[\w-]+`)

// styles returns a style sheet and those that it imports, as one minified text.
func (b *bundler) styles(namespace, entry string) (string, error) {
	result := api.Build(api.BuildOptions{
		EntryPoints:      []string{entry},
		Bundle:           true,
		MinifyWhitespace: true,
		MinifySyntax:     true,
		Plugins: b.plugins(namespace, entry, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			data, err := fs.ReadFile(b.files(args.Namespace), args.Path)
			return api.OnLoadResult{Contents: new(string(data)), Loader: api.LoaderCSS}, err
		}),
	})
	if err := failure(result.Errors); err != nil {
		return "", err
	}
	sheet := strings.TrimSpace(string(result.OutputFiles[0].Contents))
	if namespace == sdkFiles {
		// esbuild keeps the spaces in a custom property's value. The SDK's sheets quote no text that has them.
		sheet = strings.NewReplacer(": ", ":", ", ", ",").Replace(sheet)
		sheet = shortenProperties(sheet)
	}
	return sheet, nil
}

// shortenProperties renames the custom properties that are no part of the theme, which are
// those that do not begin with --tapgate.
func shortenProperties(sheet string) string {
	short := map[string]string{}
	return customProperty.ReplaceAllStringFunc(sheet, func(name string) string {
		if strings.HasPrefix(name, "--tapgate") {
			return name
		}
		if short[name] == "" {
			short[name] = "--" + strconv.FormatInt(int64(10+len(short)), 36)
		}
		return short[name]
	})
}
