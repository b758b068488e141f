package main

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestExtractPrintsOneListAndReportsOnStandardError(t *testing.T) {
	got := runLine(t, "extract -f examples/extract --name mine -o json")
	list := &unstructured.UnstructuredList{}
	if got.status != 0 || list.UnmarshalJSON([]byte(got.stdout)) != nil || list.GetKind() != "List" || len(list.Items) != 2 {
		t.Fatalf("got %+v", got)
	}
	if pack, class := list.Items[0], list.Items[1]; pack.GetKind() != "VariablePack" || pack.GetName() != "mine" || class.GetKind() != "ClusterClass" {
		t.Errorf("got %s", got.stdout)
	}
	if !strings.HasPrefix(got.stderr, "Extracted ClusterClass default/acme into VariablePack mine.") {
		t.Errorf("the report is %s", got.stderr)
	}
}

func TestExtractNeedsFilesOrAClass(t *testing.T) {
	if got := runLine(t, "extract"); got.stdout != "" || got.status != 1 || !strings.Contains(got.stderr, "with -f, or name one in the management cluster with --class") {
		t.Errorf("got %+v", got)
	}
}
