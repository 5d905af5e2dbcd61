package search

import (
	"slices"
	"strings"
	"sync"

	"github.com/kljensen/snowball/english"
)

// These say that something is asked for, and not what. Being rare in descriptions, they would count for much.
var courtesies = strings.Fields(`would could may might must shall also please thanks hi hello hey want wants
	need needs like help provide give tell know looking trying able possible way really specific specifically us let
	ll ve re d m`)

// Each group has the words that authors of tools use for one thing.
const synonyms = `get fetch retrieve read show view; list enumerate browse; search find lookup query; create
	make add new generate; update edit modify change; delete remove erase destroy; write save store; move rename;
	copy duplicate clone; send post; run execute launch start; stop cancel terminate kill; folder directory; image
	picture photo; issue ticket bug; repo repository; email mail; link url; website site webpage; db database; doc
	document; config configuration settings`

var groups = sync.OnceValue(func() map[string][]string {
	byStem := map[string][]string{}
	for line := range strings.SplitSeq(synonyms, ";") {
		group := strings.Fields(line)
		for i, word := range group {
			group[i] = english.Stem(word, true)
			byStem[group[i]] = group
		}
	}
	return byStem
})

func synonymsOf(stems []string) []string {
	var others []string
	for _, stem := range stems {
		others = append(others, groups()[stem]...)
	}
	return slices.DeleteFunc(others, func(stem string) bool { return slices.Contains(stems, stem) })
}
