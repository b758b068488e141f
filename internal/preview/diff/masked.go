package diff

// Masked returns a copy of a value with that name, as a diff would show it: with files decoded, and no credentials.
func Masked(name string, value any) any { return masked(name, withFilesDecoded(value)) }
