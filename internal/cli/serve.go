package cli

import (
	"context"
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"respool/internal/config"
)

const defaultConfigFile = "respool.yaml"

// ServeOptions is what the server starts with. Each value comes from a flag, else a variable, else the config file,
// else a default.
type ServeOptions struct {
	// Host is a name or an IP address, without brackets.
	Host string
	// Port is the first port to try; 0 picks a free one.
	Port int
	// DataDir is an absolute path. The folder may not exist yet.
	DataDir string
	// Config has had its warnings printed already.
	Config    config.Config
	NoBrowser bool
	// Token is the owner's API token, or empty to use the one in the data folder.
	Token string
}

func serveCommand(getenv func(string) string, serve func(context.Context, ServeOptions) error) *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Start the server",
		Args:  noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.readVariables(getenv); err != nil {
				return err
			}
			options, err := flags.options(getenv)
			if err != nil {
				return err
			}
			for _, warning := range options.Config.Warnings {
				cmd.PrintErrln("respool: warning:", warning)
			}
			return serve(cmd.Context(), options)
		},
	}
	flags.register(cmd.Flags())
	return cmd
}

type serveFlags struct {
	set                  *pflag.FlagSet
	host, data, filename string
	port                 int
	noBrowser            bool
}

func (f *serveFlags) register(set *pflag.FlagSet) {
	f.set = set
	set.SortFlags = false
	set.StringVar(&f.host, "host", "127.0.0.1", "`address` to listen on; 0.0.0.0 lets other devices in [RESPOOL_HOST]")
	set.IntVar(&f.port, "port", config.Default().Server.Port, "first `port` to try; 0 picks a free one [RESPOOL_PORT]")
	set.StringVar(&f.data, "data", "", "`folder` for threads and settings [RESPOOL_DATA] (default: your user's data folder)")
	set.StringVar(&f.filename, "config", "", "config `file` [RESPOOL_CONFIG] (default: respool.yaml, if present)")
	set.BoolVar(&f.noBrowser, "no-browser", false, "do not open a browser [RESPOOL_NO_BROWSER]")
}

// readVariables gives each flag that the command line left out the value of its RESPOOL_* variable.
func (f *serveFlags) readVariables(getenv func(string) string) error {
	for _, v := range []struct{ flag, variable, expects string }{
		{"host", "RESPOOL_HOST", "an address"},
		{"port", "RESPOOL_PORT", "a whole number"},
		{"data", "RESPOOL_DATA", "a folder"},
		{"config", "RESPOOL_CONFIG", "a file"},
		{"no-browser", "RESPOOL_NO_BROWSER", "true, false, 1 or 0"},
	} {
		value := strings.TrimSpace(getenv(v.variable))
		if value == "" || f.set.Changed(v.flag) {
			continue
		}
		if f.set.Set(v.flag, value) != nil {
			return usagef("%s must be %s, not %q", v.variable, v.expects, value)
		}
	}
	return nil
}

func (f *serveFlags) options(getenv func(string) string) (ServeOptions, error) {
	host := strings.TrimSuffix(strings.TrimPrefix(f.host, "["), "]")
	// An empty host would listen on every interface, which must never happen by accident.
	if _, err := netip.ParseAddr(host); err != nil && (host == "" || strings.ContainsAny(host, ":/ ")) {
		return ServeOptions{}, usagef("the host must be a name or an IP address with no scheme or port, not %q", f.host)
	}
	if f.port < 0 || f.port > 65535 {
		return ServeOptions{}, usagef("the port must be between 0 and 65535, not %d", f.port)
	}
	dataDir, err := dataFolder(f.data, runtime.GOOS, getenv)
	if err != nil {
		return ServeOptions{}, err
	}
	cfg, err := config.Load(f.configFile(getenv), getenv)
	if err != nil {
		return ServeOptions{}, err
	}
	if f.set.Changed("port") {
		cfg.Server.Port = f.port
	}
	return ServeOptions{
		Host:      host,
		Port:      cfg.Server.Port,
		DataDir:   dataDir,
		Config:    cfg,
		NoBrowser: f.noBrowser,
		Token:     strings.TrimSpace(getenv("RESPOOL_TOKEN")),
	}, nil
}

func (f *serveFlags) configFile(getenv func(string) string) string {
	if f.filename != "" {
		return config.ExpandHome(f.filename, config.Home(getenv))
	}
	if _, err := os.Stat(defaultConfigFile); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return defaultConfigFile
}
