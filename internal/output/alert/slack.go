package alert

import "strings"

// slackMessage is the body of an incoming webhook. Text is what a notification shows.
type slackMessage struct {
	Text     string       `json:"text"`
	Markdown bool         `json:"mrkdwn"`
	Blocks   []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji *bool  `json:"emoji,omitempty"`
}

// slackMessageOf uses plain text for all but Assay's own links, and escapes the characters with which Slack writes
// mentions and links.
func slackMessageOf(message Message) slackMessage {
	const maxHeaderLength = 150
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	body := slackMessage{Text: escape(message.Title())}
	for _, l := range message.body() {
		text := slackText{Type: "plain_text", Text: escape(l.text), Emoji: new(false)}
		if l.link != "" {
			text = slackText{Type: "mrkdwn", Text: "<" + escape(l.link) + "|" + l.text + ">"}
		}
		body.Blocks = append(body.Blocks, slackBlock{"section", text})
	}
	if len(body.Text) <= maxHeaderLength {
		body.Blocks[0].Type = "header"
	}
	return body
}
