// Package file is what records, cards and apps know of a file. It does no I/O.
package file

// The limits.
const (
	MaxBytes   = 100 << 20
	MaxPerCall = 50
)

// File is a file on the wire, with links that work for a while. One that could
// not be fetched has Error and no URL.
type File struct {
	ID           string `json:"id"`
	Name         string `json:"name"`
	MediaType    string `json:"media_type"`
	Size         int64  `json:"size"`
	URL          string `json:"url,omitempty"`
	ThumbnailURL string `json:"thumbnail_url,omitempty"`
	Error        string `json:"error,omitempty"`
	// SavedTo is set only where the file's own record has just been read.
	SavedTo []string `json:"saved_to,omitempty"`
}

// ForApp returns the file as an app receives it in its arguments.
func (f File) ForApp() File {
	f.ThumbnailURL = ""
	return f
}

// Ref is what a record freezes about a file: enough to sign its links and to
// tell its owner with no read of the table. Its JSON is stored.
type Ref struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	MediaType string `json:"type"`
	Size      int64  `json:"size,omitzero"`
	// Thumbnail is the media type of its thumbnail, if it has one.
	Thumbnail string `json:"thumb,omitempty"`
	// App returned the file. It is empty for a file that the user uploaded.
	App     string `json:"app,omitempty"`
	AppName string `json:"app_name,omitempty"`
	// AppInstance tells that app from a later one with its id.
	AppInstance string `json:"app_instance,omitempty"`
	Saved       bool   `json:"saved,omitzero"`
	Error       string `json:"error,omitempty"`
}

// File returns the file without its links.
func (r Ref) File() File {
	return File{ID: r.ID, Name: r.Name, MediaType: r.MediaType, Size: r.Size, Error: r.Error}
}

// Owner returns the app that returned the file, or else the user.
func (r Ref) Owner(user string) Party {
	if r.App == "" {
		return Party{Kind: User, ID: user, Name: "You"}
	}
	return Party{Kind: App, ID: r.App, Name: r.AppName}
}

// Party is an owner of files.
type Party struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
}

// The kinds of party.
const (
	User = "user"
	App  = "app"
)
