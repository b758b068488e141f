package programs

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// latestRelease is the commit that the upgrade is tested from.
const latestRelease = "505af6012e958b8f337f83e60027a979679e1811"

// ExtractRelease writes the files of the latest release from Git's history into an empty folder.
func ExtractRelease(dir string) error {
	root, err := Root()
	if err != nil {
		return err
	}
	archive := filepath.Join(dir, "release.tar")
	if _, err := Run("Reading the release", exec.Command("git", "-C", root, "archive", "--output", archive, latestRelease)); err != nil {
		return fmt.Errorf("the release's commit, which `git fetch --unshallow` adds to a shallow clone: %w", err)
	}
	_, err = Run("Extracting the release", exec.Command("tar", "-x", "-f", archive, "-C", dir))
	return err
}

// BuildRelease returns the path of the `capivara` that it has built from the files of ExtractRelease.
func BuildRelease(dir string) (string, error) {
	return build("capivara-release", dir, "./cmd/capivara")
}
