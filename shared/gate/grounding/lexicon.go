package grounding

import (
	"slices"
	"strings"
)

type role uint8

const (
	noRole    role = iota
	count          // adds its value: "twenty"
	magnitude      // multiplies what came before: "million"
	vague          // means some amount, but no certain one: "hundreds"
)

var (
	underTwenty = []string{
		"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
		"eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
	}
	tens       = []string{"twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"}
	ordinals   = []string{"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"}
	magnitudes = map[string]int64{
		"dozen": 12, "hundred": 100, "thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9, "trillion": 1e12,
	}
	hanMagnitudes    = map[rune]int64{'十': 10, '百': 100, '佰': 100, '千': 1e3, '仟': 1e3, '万': 1e4, '萬': 1e4, '亿': 1e8, '億': 1e8}
	koreanMagnitudes = map[string]int64{"천": 1e3, "만": 1e4, "억": 1e8}
	// hanDigits holds the ways to write each of zero to nine.
	hanDigits = []string{"〇零", "一壹壱", "二两兩贰貳弐", "三叁", "四肆", "五伍", "六", "七柒", "八捌", "九玖"}
)

// english looks up a number word in lower case.
func english(word string) (role, int64) {
	if i := slices.Index(underTwenty, word); i >= 0 {
		return count, int64(i)
	}
	if i := slices.Index(tens, word); i >= 0 {
		return count, int64(20 + 10*i)
	}
	if size, ok := magnitudes[word]; ok {
		return magnitude, size
	}
	switch word {
	case "tens", "dozens", "hundreds", "thousands", "lakhs", "millions", "crores", "billions", "trillions", "quadrillion":
		return vague, 0
	}
	return noRole, 0
}

// ordinal looks up the word that ends "twenty-first". Alone, an ordinal is not
// taken for a number: "a second", "third-party".
func ordinal(word string) int64 { return int64(slices.Index(ordinals, word) + 1) }

// scaling looks up a word that scales the number before it, in the languages
// whose magnitudes could otherwise pass for a unit. attached says that no space
// stands between them, and money that a currency sign comes first.
func scaling(word, language string, attached, money bool) (role, int64) {
	lower := strings.ToLower(word)
	switch lower {
	case "k", "grand", "tsd", "tausend", "mille", "mila", "duizend", "тыс", "тысяч", "тысячи", "тысяча",
		"ألف", "آلاف", "الف", "هزار", "हज़ार", "हजार":
		return magnitude, 1e3
	case "lakhs", "लाख":
		return magnitude, 1e5
	case "mn", "mio", "mln", "millions", "millionen", "millón", "millones", "milhão", "milhões", "milione", "milioni",
		"miljoen", "milyon", "млн", "миллион", "миллиона", "миллионов", "مليون", "ملايين", "میلیون":
		return magnitude, 1e6
	case "cr", "crores", "करोड़":
		return magnitude, 1e7
	case "bn", "mrd", "milliard", "milliards", "milliarde", "milliarden", "miliardi", "miljard", "milyar", "млрд", "مليار":
		return magnitude, 1e9
	case "tn":
		return magnitude, 1e12
	case "m", "b": // also metres, minutes, bytes and seats
		size := int64(1e6)
		if lower == "b" {
			size = 1e9
		}
		switch {
		case money || word == "M" || word == "B" && attached:
			return magnitude, size
		case attached:
			return vague, 0
		}
	case "mil": // a thousand in Spanish and Portuguese, a million in English
		if language == "es" || language == "pt" {
			return magnitude, 1e3
		}
		return vague, 0
	case "bin":
		if language == "tr" {
			return magnitude, 1e3
		}
	case "billion", "trillion", "billionen", "billón", "billones": // larger in much of Europe
		if language != "" && language != "en" {
			return vague, 0
		}
	}
	if size, ok := koreanMagnitudes[word]; ok {
		return magnitude, size
	}
	return english(lower)
}

// han looks up a Chinese or Japanese numeral.
func han(r rune) (role, int64) {
	if r < '〇' {
		return noRole, 0
	}
	for value, forms := range hanDigits {
		if strings.ContainsRune(forms, r) {
			return count, int64(value)
		}
	}
	if size, ok := hanMagnitudes[r]; ok {
		return magnitude, size
	}
	if strings.ContainsRune("兆廿卅", r) { // 兆 is 10¹² in Japan and 10⁶ in China
		return vague, 0
	}
	return noRole, 0
}

func isHanNumeral(r rune) bool {
	role, _ := han(r)
	return role != noRole
}
