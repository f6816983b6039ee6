package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	helmarchive "helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/settle/settle/internal/archive"
	"github.com/settle/settle/internal/bundle"
	"github.com/settle/settle/internal/download"
	"github.com/settle/settle/internal/git"
	"github.com/settle/settle/internal/sops"
	"github.com/settle/settle/internal/textfile"
	"github.com/settle/settle/report"
)

// unpackedSuffix turns the name of an archive under charts/ into that of the folder that holds its files.
const unpackedSuffix = ".unpacked"

// chartFiles is a chart as read. Helm changes a loaded chart while it renders, so each render loads its own from these.
type chartFiles struct {
	// name is the chart's folder, archive or URL, fit for messages.
	name string
	// from lacks what the chart says of itself.
	from     report.Source
	isFolder bool
	// bundled is set for a chart that may reach nothing but the files of its bundle.
	bundled *bundle.Folder
	files   []*helmarchive.BufferedFile
	size    int64
	entries int
	// fetched holds the dependencies that were added to files, by each name that they go by under charts/.
	fetched  map[string]*chartFiles
	warnings []string
}

// origin names a file of the chart, given Helm's name for it, which starts with the chart's own.
func (c *chartFiles) origin(helmName string) string {
	_, file, _ := strings.Cut(filepath.ToSlash(helmName), "/")
	return c.path(file)
}

func (c *chartFiles) path(file string) string {
	if parts := strings.SplitN(file, "/", 3); len(parts) == 3 && parts[0] == "charts" && c.fetched[parts[1]] != nil {
		return c.fetched[parts[1]].path(parts[2])
	}
	if download.IsURL(c.name) {
		return c.name + "/" + file
	}
	return filepath.Join(c.name, file)
}

func readFolder(folder string) (*chartFiles, error) {
	fsys := os.DirFS(folder)
	rules, err := ignoreRules(fsys)
	if err != nil {
		return nil, download.PathError(filepath.Join(folder, ignore.HelmIgnore), err)
	}
	return readChart(fsys, folder, report.Source{Location: folder, Commit: git.Commit(folder)}, rules)
}

func ignoreRules(folder fs.FS) (*ignore.Rules, error) {
	rules := ignore.Empty()
	data, err := fs.ReadFile(folder, ignore.HelmIgnore)
	if err == nil {
		data, err = textfile.Clean(data)
	}
	if err == nil {
		rules, err = ignore.Parse(bytes.NewReader(data))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules.AddDefaults()
	return rules, nil
}

func readArchive(name string, from report.Source, fetched download.Archive) (*chartFiles, error) {
	fsys, err := archive.Open(fetched.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	from.Digest = fetched.Digest
	return readChart(fsys, name, from, nil)
}

func readChart(fsys fs.FS, name string, from report.Source, ignored *ignore.Rules) (*chartFiles, error) {
	if !Is(fsys) {
		return nil, fmt.Errorf("%s: not a Helm chart, as it has no %s", name, chartFile)
	}
	c := &chartFiles{name: name, from: from, isFolder: ignored != nil}
	if err := c.addFolder(fsys, ".", "", ignored); err != nil {
		return nil, err
	}
	return c, nil
}

// addFolder follows symbolic links, as Helm does. The prefix is the place of fsys within the chart.
func (c *chartFiles) addFolder(fsys fs.FS, folder, prefix string, ignored *ignore.Rules) error {
	entries, err := fs.ReadDir(fsys, folder)
	if err != nil {
		return download.PathError(c.path(path.Join(prefix, folder)), err)
	}
	for _, entry := range entries {
		file := path.Join(folder, entry.Name())
		name := path.Join(prefix, file)
		if name == ".git" {
			continue
		}
		info, err := fs.Stat(fsys, file)
		switch {
		case err != nil:
			return download.PathError(c.path(name), err)
		case ignored != nil && ignored.Ignore(file, info):
			continue
		}
		c.entries++
		c.size += info.Size()
		switch {
		case c.isTooLarge() || strings.Count(name, "/") > archive.MaxDepth:
			return c.tooLarge()
		case info.IsDir():
			err = c.addFolder(fsys, file, prefix, ignored)
		case info.Mode().IsRegular():
			err = c.addFile(fsys, file, name)
		default:
			err = fmt.Errorf("%s: not a regular file; list it in .helmignore", c.path(name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *chartFiles) isTooLarge() bool {
	return c.entries > archive.MaxEntries || c.size > archive.MaxSize
}

func (c *chartFiles) tooLarge() error {
	return fmt.Errorf("%s: the chart passes the limit of %d MiB, %d files or %d nested folders; list what it does not need in .helmignore",
		c.name, archive.MaxSize>>20, archive.MaxEntries, archive.MaxDepth)
}

func (c *chartFiles) addFile(fsys fs.FS, file, name string) error {
	data, err := fs.ReadFile(fsys, file)
	if err != nil {
		return download.PathError(c.path(name), err)
	}
	own := withinOwnChart(name)
	if own == "values.yaml" {
		if err := sops.CheckPackaged(data); err != nil {
			return download.PathError(c.path(name), err)
		}
	}
	switch {
	case path.Dir(own) == "charts" && path.Ext(own) == ".tgz" && strings.IndexAny(path.Base(own), "._") != 0:
		// Unpacked here, nested archives share one limit, and are unpacked once for all renders.
		subchart, err := archive.Open(data)
		if err != nil {
			return fmt.Errorf("%s: %w", c.path(name), err)
		}
		return c.addFolder(subchart, ".", name+unpackedSuffix, nil)
	case isChartText(own):
		// Charts hash their own rendered text, so line ends alone would otherwise restart pods.
		// Bytes of another encoding do no harm in a template's comment. Anywhere else, parsing finds them.
		data = textfile.UnixLines(textfile.Decode(data))
	default:
		// Helm's loader does the same, and charts' checksums of such files depend on that.
		data = textfile.WithoutMark(data)
	}
	c.files = append(c.files, &helmarchive.BufferedFile{Name: name, Data: data})
	return nil
}

// withinOwnChart returns a file's path from the root of the chart or subchart that it belongs to.
func withinOwnChart(name string) string {
	for {
		parts := strings.SplitN(name, "/", 3)
		if len(parts) < 3 || parts[0] != "charts" {
			return name
		}
		name = parts[2]
	}
}

// isChartText is true of the files that Helm itself reads. Any other is data for .Files, and stays as it is.
func isChartText(name string) bool {
	switch name {
	case chartFile, "Chart.lock", "values.yaml", "values.schema.json", "requirements.yaml", "requirements.lock":
		return true
	}
	return strings.HasPrefix(name, "templates/")
}
