package pdf

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/tetratelabs/wazero"
)

// answer starts a module of one function, which returns 42, the way the library is started.
func answer(t *testing.T, cacheDir string) {
	const module = "\x00asm\x01\x00\x00\x00\x01\x05\x01\x60\x00\x01\x7f\x03\x02\x01\x00" +
		"\x07\x05\x01\x01f\x00\x00\x0a\x06\x01\x04\x00\x41\x2a\x0b"
	got, err := startCached(cacheDir, func(cache wazero.CompilationCache) ([]uint64, error) {
		engine := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfig().WithCompilationCache(cache))
		defer func() { _ = engine.Close(t.Context()) }()
		started, err := engine.Instantiate(t.Context(), []byte(module))
		if err != nil {
			return nil, err
		}
		return started.ExportedFunction("f").Call(t.Context())
	})
	if err != nil || got[0] != 42 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheCacheIsKeptPrivateAndMended(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { answer(t, dir) })
	}
	group.Wait()
	files, _ := filepath.Glob(filepath.Join(dir, "pdfium", "code", "*", "*"))
	if len(files) != 1 {
		t.Fatalf("the cache has %v", files)
	}
	if info, _ := os.Stat(filepath.Join(dir, "pdfium")); runtime.GOOS != "windows" && info.Mode().Perm() != 0o700 {
		t.Errorf("its mode is %v", info.Mode())
	}
	before, _ := os.Stat(files[0])
	answer(t, dir)
	if after, _ := os.Stat(files[0]); !after.ModTime().Equal(before.ModTime()) {
		t.Error("a sound cache was written again")
	}
	sound, _ := os.ReadFile(files[0])
	for at := 0; at < len(sound); at += 5 {
		damaged := bytes.Clone(sound)
		damaged[at] ^= 0x55
		if err := os.WriteFile(files[0], damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		answer(t, dir)
		if mended, _ := os.ReadFile(files[0]); !bytes.Equal(mended, sound) {
			t.Fatalf("damage at byte %d stayed", at)
		}
	}
}

func TestACacheThatCannotBeWrittenIsLeftOut(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	answer(t, file)
}
