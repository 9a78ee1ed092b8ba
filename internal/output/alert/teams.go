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
	Type   string   `json:"type"`
	Text   string   `json:"text"`
	Weight string   `json:"weight,omitempty"`
	Color  string   `json:"color,omitempty"`
	Action *openURL `json:"selectAction,omitempty"`
}

type openURL struct {
	Type string `json:"type"`
	URL  string `json:"url"`
}

// teamsMessageOf uses text runs, which unlike text blocks are not read as Markdown.
func teamsMessageOf(message Message) teamsMessage {
	card := adaptiveCard{Type: "AdaptiveCard", Version: "1.2"}
	for _, l := range message.body() {
		// A card would evaluate {{DATE(...)}}.
		run := textRun{Type: "TextRun", Text: strings.ReplaceAll(l.text, "{{", "{\u200b{\u200b")}
		if l.link != "" {
			run.Color, run.Action = "Accent", &openURL{"Action.OpenUrl", l.link}
		}
		card.Body = append(card.Body, richText{"RichTextBlock", []textRun{run}})
	}
	card.Body[0].Inlines[0].Weight = "Bolder"
	return teamsMessage{"message", []teamsAttachment{{"application/vnd.microsoft.card.adaptive", card}}}
}
