package html

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/conductor/conductor/testdata/support/expect"
)

var pages = []struct{ name, page, want string }{
	{"blocks", "<h1>A</h1><p>b <b>c</b>d\n e<br>f</p><div>g</div><div>h<br><br>i", "A\n\nb cd e\nf\n\ng\nh\n\ni"},
	{"padding", "a&nbsp;&zwnj;&nbsp;&#847; b&shy;c", "a bc"},
	{"code", "<title>t</title><style>p{}</style><script>s</script><template>t</template><noscript>a</noscript>", "a"},
	{"hidden", `a<p hidden>x<p style="DISPLAY: none !important">x<p style="max-height:0px;overflow:hidden">x`, "a"},
	{"hidden by a sheet", `<style>/* } */ .x, #y {display:none}</style><i class="b x">x</i><i id=y>x</i>a`, "a"},
	{"hidden in print", `<style>@media print {.w{color:red} .x{display:none}}</style><i class=x>a</i>`, "a"},
	{"shown again", `<style>.x{display:none} .x.on{display:block}</style><i class="x on">a</i>`, "a"},
	{"pre", "<pre>a  b\n c</pre>d", "a  b\n c\n\nd"},
	{"lists", "<ol start=9><li><p>a<ul><li>b</ul><li>c<ol type=I><li value=4>d</ol></ol>", "9. a\n  • b\n10. c\n  IV. d"},
	{
		"merged cells",
		"<table><caption>c</caption><tfoot><tr><td colspan=2>sum<td>3<tbody><tr><td rowspan=2>a<br>b<td>x<td>1" +
			"<tr><td><p>y<td>2<tr hidden><td>x</table>",
		"c\na b\tx\t1\n\ty\t2\nsum\t\t3",
	},
	{
		"layout",
		"<table><tr><td>&nbsp;<td><p>Hello</p><table><tr><td>a<td width=9><td>1<tr><td>b<td><td>2</table><td>Side</table>",
		"Hello\n\na\t1\nb\t2\nSide",
	},
	{"flex", `<style>.row{display:flex}</style><div class=row><span>2</span><span>10.00</span></div>`, "2\t10.00"},
	{"numbers stay apart", "10<sup>2</sup> m<sup>2</sup> <s>20</s>15", "10^2 m2 ~~20~~ 15"},
	{"floats", `<i>Qty 4</i><i style="float:right">35.00</i><p><b style="float:left">T</b>he`, "Qty 4 35.00\n\nThe"},
	{"margins", `<style>.r i{padding:0 1em}</style><p class=r>5<i>4</i>3<b style="margin-left:40px">2</b>`, "5 4 3 2"},
	{"one number in parts", `<style>.r i{margin:1em}</style>1<i>2</i><b style="margin:9px 0">3</b>`, "123"},
	{"struck by a style", `<div style="text-decoration:line-through">9 <b>8</b><br>7</div>6`, "~~9 8~~\n~~7~~\n6"},
	{
		"struck by a rule",
		`<style>.sale .p, tr.off{text-decoration:line-through} .p:hover{text-decoration:line-through}` +
			`.sale .p.new{text-decoration:none}</style><p class=sale><i class=p>8</i><i class="p new">6</i>` +
			`<p class=p>5</p><table><tr class=off><td>a<td>1<tr><td>b<td>2</table>`,
		"~~8~~ 6\n\n5\n\n~~a~~\t~~1~~\nb\t2",
	},
	{"a visible child", `<p style="visibility:hidden">x<input value=x><i style="visibility:visible">a</i>x`, "a"},
	{
		"shown by an attribute",
		`<style>.x{display:none} [open]{display:block} p{display:block}</style><p class=x open>a<p class=x>x`, "a",
	},
	{"frames", `<iframe srcdoc="<p>a &amp;amp; b">x</iframe><iframe src=x.html>x</iframe>`, "a & b"},
	{"shifted", `1<sup>1</sup>/<sub>2</sub> 10<sub>2</sub> $9<i style="vertical-align:super">5</i>`, "1 1/2 10 2 $9^5"},
	{
		"form",
		`<img alt=Acme><input value=Kai><input type=hidden value=x><input type=checkbox checked>` +
			`<select><option>x<option selected>b</select>`,
		"[Acme] Kai ☒ b",
	},
	{"declared charset", "<meta charset=windows-1251>\xe4\xe0", "да"},
	{"stale charset", "<meta charset=iso-8859-1>é", "é"},
	{"no charset", strings.Repeat(" ", 2000) + "\x80", "€"},
}

func TestTheTextThatAPageShows(t *testing.T) {
	for _, c := range pages {
		got, err := Text([]byte(c.page))
		expect.NoError(t, err)
		expect.Equal(t, c.name, got, c.want+"\n")
	}
}

func TestAPageThatScriptsWriteIsRefused(t *testing.T) {
	_, err := Read([]byte("<div id=app></div><script src=app.js></script>"))
	expect.Has(t, fmt.Sprint(err), "it shows no text")
}

func FuzzText(f *testing.F) {
	for _, c := range pages {
		f.Add([]byte(c.page))
	}
	f.Fuzz(func(t *testing.T, page []byte) {
		if text, _ := Text(page); !utf8.ValidString(text) {
			t.Errorf("got %q", text)
		}
	})
}
