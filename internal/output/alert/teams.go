package alert

import "strings"

// teamsMessage is the body of a Workflows webhook: one Adaptive Card.
type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string       `json:"contentType"`
	Content     adaptiveCard `json:"content"`
}

type adaptiveCard struct {
	Type    string     `json:"type"`
	Version string     `json:"version"`
	Body    []richText `json:"body"`
}

type richText struct {
	Type    string    `json:"type"`
	Inlines []textRun `json:"inlines"`
}

type textRun struct {
	Type   string `json:"type"`
	Text   string `json:"text"`
	Weight string `json:"weight,omitempty"`
}

// teamsMessageOf uses text runs, which unlike text blocks are not read as Markdown.
func teamsMessageOf(message Message) teamsMessage {
	card := adaptiveCard{Type: "AdaptiveCard", Version: "1.2"}
	for _, line := range append([]string{message.Title()}, message.lines()...) {
		line = strings.ReplaceAll(line, "{{", "{\u200b{\u200b") // a card would evaluate {{DATE(...)}}
		card.Body = append(card.Body, richText{"RichTextBlock", []textRun{{Type: "TextRun", Text: line}}})
	}
	card.Body[0].Inlines[0].Weight = "Bolder"
	return teamsMessage{"message", []teamsAttachment{{"application/vnd.microsoft.card.adaptive", card}}}
}
