// Package swagged is a service that is documented for swaggo. Tests give its
// source to swag's parser, and its types to toolbelt.
package swagged

// An Order has each tag that swag turns into a rule.
type Order struct {
	ID      int      `json:"id" readonly:"true"`
	Name    string   `json:"name" binding:"required" minLength:"2" maxLength:"4" title:"Name" example:"ab"`
	Count   int      `json:"count" minimum:"1" maximum:"10" default:"3"`
	Price   float64  `json:"price,omitempty" minimum:"0" multipleOf:"0.5"`
	Unit    string   `json:"unit" enums:"c,f" default:"c"`
	Level   int      `json:"level,omitempty" enums:"1,2,3" x-enum-varnames:"Low,Middle,High"`
	Ratio   *float64 `json:"ratio" enums:"0.5,1.5"`
	Colours []string `json:"colours,omitempty" enums:"red,green" example:"red,green"`
	Scores  []int    `json:"scores,omitempty" minimum:"1" maximum:"5"`
	Codes   []string `json:"codes,omitempty" maxLength:"3" validate:"omitempty,min=1,max=2,unique"`
	Email   string   `json:"email,omitempty" format:"email" extensions:"x-order=1"`
	Keys    []string `json:"keys,omitempty" format:"uuid"`
	Size    string   `json:"size" binding:"omitempty,oneof=small 'extra large'"`
	Note    string   `json:"note" validate:"optional"`
	Role    string   `json:"role" swaggerignore:"true"`
	Line    *Line    `json:"line"`
}

// A Line is part of an order.
type Line struct {
	SKU    string `json:"sku" validate:"required"`
	Weight int    `json:"weight,omitempty" validate:"gte=0"`
}

// Create makes swag read Order, as it reads only the types of routes.
//
//	@Param	order	body	Order	true	"The order"
//	@Router	/orders [post]
func Create(Order) {}
