package main

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"capivara.dev/capivara/internal/testutil/testprogram"
)

var (
	fencedCode     = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode     = regexp.MustCompile("`[^`\n]*`")
	markdownLink   = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading        = regexp.MustCompile(`(?m)^#+ (.*)$`)
	droppedInLinks = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchors returns the anchor that GitHub gives to each heading of a page.
func anchors(page []byte) []string {
	var found []string
	for _, match := range heading.FindAllSubmatch(fencedCode.ReplaceAll(page, nil), -1) {
		found = append(found, strings.ReplaceAll(droppedInLinks.ReplaceAllString(strings.ToLower(string(match[1])), ""), " ", "-"))
	}
	return found
}

// brokenLinks returns the relative links of a page whose file or heading does not exist.
func brokenLinks(t *testing.T, files fs.FS, name string) []string {
	t.Helper()
	page, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	var broken []string
	for _, match := range markdownLink.FindAllSubmatch(inlineCode.ReplaceAll(fencedCode.ReplaceAll(page, nil), nil), -1) {
		link := string(match[1])
		if strings.Contains(link, "://") {
			continue
		}
		file, anchor, hasAnchor := strings.Cut(link, "#")
		target := name
		if file != "" {
			target = path.Join(path.Dir(name), file)
		}
		_, err := fs.Stat(files, target)
		content, _ := fs.ReadFile(files, target) // A folder has no headings.
		if err != nil || hasAnchor && !slices.Contains(anchors(content), anchor) {
			broken = append(broken, link)
		}
	}
	return broken
}

func TestLinksInTheDocsResolve(t *testing.T) {
	repository := os.DirFS(testprogram.Root())
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*/*.md"} {
		pages, err := fs.Glob(repository, pattern)
		if err != nil || len(pages) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, page := range pages {
			for _, link := range brokenLinks(t, repository, page) {
				t.Errorf("%s links to %s, which does not exist", page, link)
			}
		}
	}
}

func TestABrokenLinkIsFound(t *testing.T) {
	files := fstest.MapFS{
		"docs/a.md": {Data: []byte("# Top\n[1](#top) [2](../b.md#what-cloudsyaml-holds) [`3`](c.md) [4](../b.md#comment) [5](#end) [6](../docs)")},
		"b.md":      {Data: []byte("## What `clouds.yaml` holds\n```sh\n# Comment\n```\n")},
	}
	if got, want := brokenLinks(t, files, "docs/a.md"), []string{"c.md", "../b.md#comment", "#end"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
