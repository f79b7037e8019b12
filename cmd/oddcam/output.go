package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/oddcam/oddcam/stream/alert"
)

// A printer writes results to standard output, for people or as JSON.
type printer struct{ json bool }

func newPrinter(flags *pflag.FlagSet) *printer {
	p := new(printer)
	flags.BoolVar(&p.json, "json", false, "print JSON, one object to a line")
	return p
}

func (p *printer) print(result fmt.Stringer) error {
	if p.json {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err := fmt.Println(result)
	return err
}

func (p *printer) message(m alert.Message) error {
	if !m.Durable() {
		return nil
	}
	return p.print(m)
}
