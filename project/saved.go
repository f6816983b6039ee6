package project

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/settle/settle"
	"github.com/settle/settle/internal/saved"
	"github.com/settle/settle/report"
)

// savedChange is a project's change. Its JSON is a format, which docs/record.md describes.
type savedChange struct {
	Operation   report.Operation `json:"operation"`
	Project     string           `json:"project"`
	Environment string           `json:"environment,omitempty"`
	Apps        []savedApp       `json:"apps"`
	Waves       [][]savedCluster `json:"waves"`

	// These are the options that bear on the project. Each app's change has its own.
	Only              []string `json:"only,omitempty"`
	PruneApps         bool     `json:"pruneApps,omitempty"`
	CreateNamespace   bool     `json:"createNamespace,omitempty"`
	RollbackOnFailure bool     `json:"rollbackOnFailure,omitempty"`
	NoWait            bool     `json:"noWait,omitempty"`
}

// savedApp is an [App] without its source.
type savedApp struct {
	entry
	CreateNamespace bool          `json:"createNamespace,omitempty"`
	Disabled        bool          `json:"disabled,omitempty"`
	Timeout         time.Duration `json:"timeout,omitempty"`
	Rules           *ruleSet      `json:"rules,omitempty"`
}

type savedCluster struct {
	// Context is as the project gave it, and Name as the reviewer's kubeconfig did.
	Context string `json:"context,omitempty"`
	Name    string `json:"name"`
	Pin     string `json:"pin,omitempty"`
	// Namespace and Run are those of the project's record. RecordDue says that the change writes it.
	Namespace string           `json:"namespace"`
	Run       string           `json:"run,omitempty"`
	RecordDue bool             `json:"recordDue,omitempty"`
	Warnings  []report.Warning `json:"warnings,omitempty"`
	Steps     []savedStep      `json:"steps"`
}

type savedStep struct {
	Change        appChange `json:"change"`
	ChecksLookups bool      `json:"checksLookups,omitempty"`
}

// appChange is saved as a string, which holds what [settle.Change.Save] writes.
type appChange struct{ *settle.Change }

func (c appChange) MarshalText() ([]byte, error) {
	var data bytes.Buffer
	err := c.Save(&data)
	return data.Bytes(), err
}

func (c *appChange) UnmarshalText(data []byte) (err error) {
	c.Change, err = settle.ReadChange(bytes.NewReader(data))
	return err
}

func saveApp(app App) savedApp {
	return savedApp{
		entry:           entry{Name: app.Name, Namespace: app.Namespace, Needs: slices.Clone(app.Needs)},
		CreateNamespace: app.CreateNamespace,
		Disabled:        app.Disabled,
		Timeout:         app.Timeout,
		Rules:           app.ruleSet(),
	}
}

// project returns the project that the change was made for, without its sources.
func (c *savedChange) project() *Project {
	p := &Project{Name: c.Project, Environment: c.Environment}
	for _, app := range c.Apps {
		p.Apps = append(p.Apps, App{
			Name:            app.Name,
			Namespace:       app.Namespace,
			CreateNamespace: app.CreateNamespace,
			Needs:           app.Needs,
			Disabled:        app.Disabled,
			Timeout:         app.Timeout,
			Rules:           app.Rules.compiled(),
		})
	}
	for _, saved := range c.Waves {
		var wave []Cluster
		for _, cluster := range saved {
			wave = append(wave, Cluster{Context: cluster.Context, ID: cluster.Pin})
		}
		p.Waves = append(p.Waves, wave)
	}
	return p
}

// Save writes the change, with the values of its Secrets, in up to 256 MiB.
// Package changefile puts it in a private file, and can encrypt it.
func (c *Change) Save(w io.Writer) error {
	for _, app := range c.content().Apps {
		if app.Rules != nil && len(app.Rules.Files) == 0 {
			return fmt.Errorf("app %s has rules that came from no file, and would be applied without them: give them to the client instead", app.Name)
		}
	}
	body, err := json.Marshal(c.content())
	if err != nil {
		return fmt.Errorf("the change cannot be written as JSON: %w", err)
	}
	return saved.OfProject.Write(w, body)
}

// ReadChange reads what [Change.Save] wrote, and refuses what [settle.ReadChange] would.
func ReadChange(r io.Reader) (*Change, error) {
	content, err := readChange(r)
	if err != nil {
		return nil, &settle.Error{Outcome: report.Refused, Cause: err}
	}
	return &Change{saved: content}, nil
}

func readChange(r io.Reader) (*savedChange, error) {
	body, err := saved.OfProject.Read(r)
	if err != nil {
		return nil, err
	}
	var c savedChange
	decoder := json.NewDecoder(bytes.NewReader(body))
	// A field that this version does not know may alter the change, so it cannot be passed over.
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&c)
	if errors.Is(err, settle.ErrRefused) {
		return nil, err
	}
	if err != nil || c.Operation != report.Apply && c.Operation != report.Delete {
		return nil, errors.New("it holds what this settle cannot read: use the version that saved it")
	}
	for _, app := range c.Apps {
		if app.Rules != nil && app.Rules.compile() != nil {
			return nil, errors.New("it holds readiness rules that this settle cannot read: use the version that saved it")
		}
	}
	return &c, nil
}
