//go:build tables

package main

//go:generate go run .
